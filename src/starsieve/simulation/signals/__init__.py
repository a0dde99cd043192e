"""A file a family. A signal takes times in days and a generator, and gives V magnitudes."""
