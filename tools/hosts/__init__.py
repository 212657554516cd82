"""Compares the models of hosts with the hosts' own tools."""
