"""A folder for each feature. `registry.py` lists them, and each folder's `feature.py` says how it joins the core.

Only a feature's `service` does I/O.
"""
