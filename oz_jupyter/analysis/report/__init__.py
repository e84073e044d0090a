"""Documents about a study: the HTML report, the method section and the ethics statement."""
