"""The tour: a chapter per area, each a module with an `async def run(tour)`, in the order of their names."""
