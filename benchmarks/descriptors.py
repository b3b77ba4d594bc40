"""Each descriptor's time as a share of the Brox flow that feeds it, on real smiles."""

import skfer
from benchmarks.common import best_times, london, show, use_one_core

DESCRIPTORS = {
    "RawFlow, polar at 50 px": skfer.RawFlow("polar", size=50),
    "HOF": skfer.HOF(),
    "HOOF": skfer.HOOF(),
    "LMP": skfer.LMP(),
    "BiWOOF": skfer.BiWOOF(),
    "MDMO": skfer.MDMO(),
    "OpticalStrain": skfer.OpticalStrain(),
}


def measure(size):
    faces = skfer.FaceCropper(size).transform(london().data[:50])
    flow = skfer.OpticalFlow(cache=None)
    flows = flow.transform(faces)
    jobs = {name: lambda step=step: step.transform(flows) for name, step in DESCRIPTORS.items()}
    times = best_times(jobs | {"Brox": lambda: flow.transform(faces)})
    return {"size": size} | {name: times[name] / times["Brox"] for name in DESCRIPTORS}


if __name__ == "__main__":
    use_one_core()
    show([measure(size) for size in (128, 256)])
