import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { type UnsentClip, UnsentClips } from "../src/assistant/speech/unsentClips";

const clip = (audio: string, page: number, theirs = false) => ({ speech: { audio, seconds: 1 }, page, theirs });

test("a clip is handed in once its step is over, unless the participant cancelled it or had the choice", async () => {
  const [step, handedIn] = [signal<number | null | undefined>(undefined), [] as UnsentClip[]];
  const unsent = new UnsentClips("key", step, (each) => handedIn.push(each));
  const [cut, cancelled, discarded, later] = [clip("a", 1), clip("b", 1, true), clip("c", 1), clip("d", 2)];
  for (const each of [cut, cancelled, discarded]) unsent.add(each);
  step.value = 1;
  unsent.offer(discarded);
  unsent.remove(discarded);
  await Promise.resolve();
  expect([unsent.clips.value, handedIn]).toEqual([[cut, cancelled], []]);
  const ignored = clip("e", 1);
  unsent.add(ignored);
  unsent.offer(ignored);
  step.value = 2;
  unsent.add(later);
  await Promise.resolve();
  expect([unsent.clips.value, handedIn]).toEqual([[later], [cut]]);
  step.value = null;
  await Promise.resolve();
  expect([unsent.clips.value, handedIn]).toEqual([[], [cut, later]]);
});
