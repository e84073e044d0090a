"""The script that starts a program in its place, and does there whatever Oz asks.

It is copied there, so it imports only the standard library and itself, and keeps to Python 3.8.
"""
