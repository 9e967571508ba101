import { awaitedCall } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';

// Notes on threads, one each, the most recent last. The oldest are forgotten, so that state stays small.

interface OfThread {
  thread_id: string;
}

const MOST_THREADS = 32;

export function noteOn<Note extends OfThread>(notes: Note[], threadId: string): Note | undefined {
  return notes.find(({ thread_id }) => thread_id === threadId);
}

export function withThread<Note extends OfThread>(notes: Note[], note: Note, most = MOST_THREADS): Note[] {
  return [...withoutThread(notes, note.thread_id), note].slice(-most);
}

export function withoutThread<Note extends OfThread>(notes: Note[], threadId: string): Note[] {
  return noteOn(notes, threadId) ? notes.filter(({ thread_id }) => thread_id !== threadId) : notes;
}

/** A subagent that has given its answer is done, and what was wrong in its thread is past. */
export function endsSubagent(turn: Turn): boolean {
  const isAnswer = turn.status === 'completed' && turn.purpose !== 'compaction';
  return turn.depth > 0 && isAnswer && !awaitedCall(turn.tool_calls);
}
