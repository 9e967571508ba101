import type { RuleSet } from '../guard/rules/rule.ts';
import type { Ports } from '../home/address.ts';
import type { Finding } from '../model/finding.ts';
import type { ContextWindows, Route } from '../model/route.ts';
import type { ProcessId, RunEnd, RunPlan, RunWork } from '../model/run.ts';
import type { PortWish } from './listen.ts';

// What the command line and the recorder say to each other.

/** The first and only message to a new recorder, over its IPC channel. */
export interface StartOrder {
  folder: string;
  ports: Record<keyof Ports, PortWish>;
  resident: boolean;
  /** In force before the first request: a Codex that has been waiting for the port must not find it closed. */
  open?: Opening;
}

/** For traffic that belongs to no run. */
export interface Opening {
  route: Route;
  windows?: ContextWindows;
  /** Where its session files are. */
  codexHome?: string;
}

export type StartReport =
  { outcome: 'listening' } | { outcome: 'already_running' } | { outcome: 'failed'; message: string };

export interface Health {
  status: 'ok';
  pid: number;
  version: string;
  proof?: string;
}

/** `GET /api/recorder` */
export interface RecorderState {
  live_runs: { id: string; label: string | null; project: string }[];
  turns_in_flight: number;
  resident: boolean;
  /** Where traffic that belongs to no run goes, without its secrets. */
  open_to: string | null;
  /** What keeps it from recording, or from reading its settings. */
  problems: string[];
}

/** `PATCH /api/recorder`. What is left out stays as it is. */
export interface RecorderChange {
  resident?: true;
  open?: Opening;
}

/** The answer to `DELETE /api/recorder?pid=PID&force=BOOLEAN&final=BOOLEAN`. `final` also ends its residence. */
export interface StopAnswer extends RecorderState {
  stopped: boolean;
  /** For the recorder that takes this one's place. */
  open?: Opening;
}

/** `PUT /api/runs/ID`, which answers with a line of `RunWork` at each change. */
export interface Registration {
  plan: RunPlan;
  routes: Record<string, Route>;
  windows: ContextWindows;
  ruleSet?: RuleSet;
  /** As an earlier recorder last told it, which may be more than that one stored. */
  work?: RunWork;
}

/** `PATCH /api/runs/ID`, which answers with the run's work. */
export interface RunNews {
  findings?: Finding[];
  processes?: ProcessId[];
}

/** `POST /api/runs/ID/end`, which answers with the receipt. */
export interface EndReport {
  end: RunEnd;
  findings: Finding[];
}
