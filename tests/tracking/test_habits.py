"""What a still face's habits explain, and what stands out from them."""

import numpy as np
import pytest

from benchmarks import tracking_scenes as scenes
from skfer.faces import Leftover
from skfer.tracking._habits import Deviation, Habits

LENGTH = 400
BY_YAW, BY_PITCH_SQUARED, ACT = np.random.default_rng(0).normal(0, 0.5**0.5, (3, LENGTH))


def deviation(habits, time, noise=0.001, act=0.0):
    """A head that circles, and leaves a known flow. Each of the patterns has a size near 1."""
    yaw, pitch = 0.15 * np.sin(time), 0.15 * np.cos(0.7 * time)
    flow = 0.03 * yaw * BY_YAW + 0.2 * pitch**2 * BY_PITCH_SQUARED + act * ACT
    flow += np.random.default_rng(round(100 * time)).normal(0, noise * 0.5**0.5, LENGTH)
    return Deviation(habits, time, Leftover(yaw, pitch, flow.astype(np.float32)))


def learned(act_at=lambda time: 0.0, noise=0.001):
    habits = Habits()
    for time in np.arange(0, 24, 0.3):
        habits.add(deviation(habits, time, noise, act_at(time)), np.zeros(7))
    return habits


def excess(habits, time, **options):
    seen = deviation(habits, time, **options)
    return habits.excess(seen, seen.size)


def test_a_turn_is_learned_and_the_acts_among_its_samples_are_not():
    habits = learned(act_at=lambda time: 0.005 * (time % 4 < 1))
    assert deviation(Habits(), 14.1).size > 0.004
    assert deviation(habits, 14.1).size == pytest.approx(0.001, rel=0.25)
    assert deviation(habits, 14.1, act=0.005).size == pytest.approx(0.005, rel=0.15)


def test_a_brief_act_stands_out_and_a_new_posture_does_not():
    assert excess(learned(), 20, act=0.005) > 1
    assert excess(learned(), 20) == 0
    assert excess(learned(act_at=lambda time: 0.005 * (time > 19)), 20, act=0.005) == 0


def test_nothing_stands_out_on_someone_who_fidgets_or_is_new():
    assert excess(learned(noise=0.005), 20, act=0.03) == 0
    assert excess(Habits(), 20, act=0.03) == 0


@pytest.mark.parametrize("label", ["happiness", "sadness", "surprise"])
def test_a_slight_act_on_a_still_face_is_an_episode(run, face, label):
    act = scenes.make_act(face, label, 80, 86, 94, peak=0.015)
    _, episodes = run(scenes.perform(face, 110, [act]), fps=10)
    assert episodes.apex_frame.tolist() == pytest.approx([act.apex], abs=1)


@pytest.mark.parametrize(("units", "name"), [({6: 0.8, 12: 1}, "AU12"), ({43: 1}, "AU43")])
def test_an_action_that_creeps_in_over_a_minute_is_still_measured(run, held, face, units, name):
    levels = ({unit: share * units[unit] for unit in units} for share in np.linspace(0, 1, 30))
    steps = [face.render(level).frame for level in levels]
    frames = held(face.image, 30) + [frame for step in steps for frame in held(step, 6)]
    rows, _ = run(frames, fps=3, neutral=face.image)
    assert rows[name][:30].max() < 0.2
    assert rows[name].iloc[-1] > 0.6
