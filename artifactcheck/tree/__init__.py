"""The one walk of a build, pattern selection and file contents."""
