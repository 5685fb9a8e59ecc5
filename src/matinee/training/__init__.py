"""How the rankers are learnt: hold-out tasks, losses and the optimiser."""
