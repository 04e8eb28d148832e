"""The rules of a scan: each is a pure function from a survey to findings."""
