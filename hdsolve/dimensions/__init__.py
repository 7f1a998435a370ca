"""VC, teaching, extended teaching and Littlestone dimensions."""
