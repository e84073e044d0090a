"""The code editor on the stand-alone page, and its Run button."""
