"""What the bundled model learns from, and how."""
