"""How a network learns: PPO and distillation."""
