"""Erasure: accepted and hidden at once, then carried out by a job."""
