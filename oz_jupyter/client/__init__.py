"""The Python API that a notebook or script uses: `Study`, `Session`, `Turn` and the widgets."""
