"""Own the loop, with a progress bar and a checkpoint. Press Ctrl-C, and run it again."""

from tqdm import tqdm

from deap_coevo import Run, methods, problems

run = Run(problems.FunctionInduction(), methods.spatial_coevolution((50, 50)), seed=1)
remaining = run.generations(300, checkpoint="results/induction.npz", interval=0.5)
print(f"Starting at generation {run.completed}.")

for generation in tqdm(remaining):
    if generation.number % 50 == 49:
        run.log[f"best share of cases after {run.completed}"] = generation.scores().max()

for name, share in run.log.items():
    print(f"{name}: {share:.3f}")
