"""What each command does and prints. Arguments and exit codes are in `cli`."""
