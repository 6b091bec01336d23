"""From a call's description to its plan, and from its state to a launch."""
