import type { AskEnding, WaitingAction } from '../../model/action.ts';
import { UserError } from '../../model/errors.ts';
import type { Answerer } from '../audit/entry.ts';

export interface Ending {
  outcome: AskEnding;
  answered_by: Answerer | null;
}

interface Waiting {
  action: WaitingAction;
  /** Held here, since Node collects a joined signal that only its listeners refer to. */
  abandoned: AbortSignal;
  end(ending: Ending): void;
}

/** The actions that wait for a person. This is the only place that holds their text. */
export class WaitingRoom {
  readonly #waiting = new Map<string, Waiting>();

  get actions(): WaitingAction[] {
    return [...this.#waiting.values()].map(({ action }) => action);
  }

  /** `abandoned` says that the hook, or its run, has gone. */
  wait(action: WaitingAction, abandoned: AbortSignal): Promise<Ending> {
    return new Promise((resolve) => {
      const end = (ending: Ending): void => {
        this.#waiting.delete(action.action_id);
        resolve(ending);
      };
      const withdraw = (): void => end({ outcome: 'withdrawn', answered_by: null });
      this.#waiting.set(action.action_id, { action, abandoned, end });
      if (abandoned.aborted) withdraw();
      else abandoned.addEventListener('abort', withdraw);
    });
  }

  /** Called once a second. It goes by the clock, as `status` does, so that an ask also runs out during sleep. */
  tick(now: number): void {
    for (const { action, end } of this.#waiting.values())
      if (now >= action.expires_at) end({ outcome: 'expired', answered_by: null });
  }

  answer(id: string, outcome: 'approved' | 'rejected', answered_by: Answerer): WaitingAction {
    const waiting = this.#waiting.get(id);
    if (!waiting)
      throw new UserError(`No action "${id}" is waiting. It may have been answered, or timed out.`);
    waiting.end({ outcome, answered_by });
    return waiting.action;
  }
}
