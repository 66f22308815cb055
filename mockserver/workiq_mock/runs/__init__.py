"""One isolated mock as a test sees it, from Python and over HTTP."""
