"""The version of Oz, which each session records."""

VERSION = "0.2.0"
