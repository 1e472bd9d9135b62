"""Threads load and use two C++ extensions while the first thread forks."""
import os
from concurrent.futures import ThreadPoolExecutor


def solve(count):
    import apt_pkg
    import kiwisolver

    solver = kiwisolver.Solver()
    edges = [kiwisolver.Variable(f"edge{n}") for n in range(count)]
    solver.addConstraint(edges[0] == 0)
    for left, right in zip(edges, edges[1:]):
        solver.addConstraint(right == left + 10)
    try:
        solver.addConstraint(edges[-1] == -1)
    except kiwisolver.UnsatisfiableConstraint:
        solver.updateVariables()
    needs = apt_pkg.parse_depends(", ".join(f"lib{n} (>= {n})" for n in range(count)))
    return round(edges[-1].value()) + len(needs)


with ThreadPoolExecutor(6) as pool:
    first = sum(pool.map(solve, range(2, 20)))
    results = pool.map(solve, range(2, 150))
    children = 0
    for _ in range(40):
        child = os.fork()
        if child == 0:
            os._exit(solve(30) != 320)
        children += os.waitpid(child, 0)[1] == 0
    print(first + sum(results), "in all, and", children, "children")
