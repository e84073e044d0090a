"""Commands that are run on a reply's code. Stages and planted faults both use them."""
