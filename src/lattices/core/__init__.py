"""Everything behind the surfaces. It has a package of its own so that `lattices.desktop` can be the SDK's domain."""
