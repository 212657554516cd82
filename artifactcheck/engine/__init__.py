"""The pipeline that every command goes through. It knows no kind of rule by name."""
