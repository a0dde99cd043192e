"""The first step: a star's bands as one weighted series, and that series less its trend."""
