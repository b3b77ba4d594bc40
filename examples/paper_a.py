"""Anthwal and Ganotra's study: FlowCorr and dyn-HOG against their baselines, with its figures.

Usage: python examples/paper_a.py OUTPUT_FOLDER [DATASET]

Name a copy of CK+ or KDEF-dyn to repeat the paper. Without one, it runs on synthetic faces, whose
scores say nothing about real ones.
"""

import sys
from pathlib import Path

from skfer import FaceCropper, FlowTemplateCorrelator, OpticalFlow, plotting
from skfer.datasets import load_dataset, make_expressions
from skfer.evaluation import compare

output, *source = map(Path, sys.argv[1:])
# The paper removes no head motion, so the synthetic heads keep still.
clips = load_dataset(*source) if source else make_expressions(10, head_motion=0, return_flow=False)

result = compare({"real" if source else "synthetic": clips}, "paper-a", n_jobs=-1)
print(result.ranking[["dataset", "descriptor", "score", "score_low", "score_high"]].round(3))
print("Crop:", *result.crops.values())
result.save(output)

cropper = FaceCropper(detector="viola-jones", align=False, stabilize=False)
faces = cropper.transform(clips.data)
templates = FlowTemplateCorrelator().fit(OpticalFlow().transform(faces), clips.target, clips.groups)
best = result.outcomes[result.ranking.index[0]].evaluation
figures = {
    "crop": plotting.plot_face_crop(clips.data[0], cropper),
    "flow": plotting.plot_flow(faces[0]),
    "templates": plotting.plot_templates(templates),
    "hog": plotting.plot_hog(faces[0][-1]),
    "dynhog": plotting.plot_dynhog(faces[0], result.parts.descriptors["dynhog"]),
    "confusion": plotting.plot_confusion(best.confusion),
}
for name, figure in figures.items():
    plotting.save_figure(figure, output / f"{name}.png")
