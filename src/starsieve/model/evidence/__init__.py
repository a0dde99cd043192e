"""Where each class lies in colour, luminosity and the sky, and the stage that weighs it."""
