"""From labelled stars or rows to a model. Classifying needs none of this."""
