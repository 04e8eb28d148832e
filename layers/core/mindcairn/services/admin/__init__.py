"""Tenants, keys and spaces."""
