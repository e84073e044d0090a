"""The script under which a program runs in its place, and which is Oz's only reach into that place.

It is copied there, so it imports only the standard library and itself, and keeps to Python 3.8.
"""
