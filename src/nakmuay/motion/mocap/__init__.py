"""Motion capture: a BVH file to a technique."""
