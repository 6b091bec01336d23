"""What the gradient rules share. It is made of Lanefold's own calls, so it has gradients too."""
