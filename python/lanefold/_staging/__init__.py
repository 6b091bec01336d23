"""Calls as pure functions of arrays, which a framework can differentiate, batch and compile."""
