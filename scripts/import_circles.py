"""A contract for import-linter: no files import each other in a circle, even for type checking alone."""

import networkx as nx
from importlinter import Contract, ContractCheck, output


class NoCircles(Contract):
    def check(self, graph, verbose):
        imports = nx.DiGraph(
            {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        )
        circles = [sorted(group) for group in nx.strongly_connected_components(imports) if len(group) > 1]
        return ContractCheck(kept=not circles, metadata={"circles": circles})

    def render_broken_contract(self, check):
        for circle in check.metadata["circles"]:
            output.print_error(f"These import each other: {', '.join(circle)}")
