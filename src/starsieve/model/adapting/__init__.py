"""From a few labels to a model of a new survey, and which stars to label."""
