import type { SessionView } from '@blackbox/core/api/views';
import type { Format } from '@blackbox/core/postmortem/formats';
import { renderPostmortem } from '@blackbox/core/postmortem/render';
import { useMemo, useState } from 'preact/hooks';
import { Action, Command, Copy } from '../parts/action.tsx';
import { Choice } from '../parts/choice.tsx';
import { Panel } from '../parts/panel.tsx';
import type { FlightRecord } from './record.ts';

const FILES: Record<Format, { label: string; extension: string; note: string }> = {
  markdown: { label: 'Markdown', extension: 'md', note: 'For an issue or a pull request' },
  text: { label: 'Text', extension: 'txt', note: 'As the terminal prints it' },
  html: { label: 'HTML', extension: 'html', note: 'One file with its charts, which opens anywhere' },
  json: { label: 'JSON', extension: 'json', note: "Every turn. It holds the project's full path" },
};
const OPTIONS = (Object.keys(FILES) as Format[]).map((format) => [format, FILES[format].label] as const);

/** The same files as `blackbox postmortem` writes. */
export function Report({ record: { report, outline } }: { record: FlightRecord }) {
  const [format, setFormat] = useState<Format>('markdown');
  const preview = useMemo(
    () => renderPostmortem(report, format === 'markdown' ? format : 'text'),
    [report, format],
  );
  const controls = (
    <>
      <Choice<Format> label="Format" options={OPTIONS} value={format} onChange={setFormat} />
      <Export report={report} format={format} copyLabel="Copy" />
    </>
  );
  return (
    <Panel title="Postmortem" note={FILES[format].note} controls={controls}>
      <textarea class="preview" aria-label="Preview" wrap="off" readOnly value={preview} />
      {!report.live && outline.resume && (
        <div class="controls">
          {outline.resume.command && <Command text={outline.resume.command} />}
          <Copy label="Copy a prompt to continue with" text={outline.resume.prompt} />
        </div>
      )}
    </Panel>
  );
}

export function Export({
  report,
  format,
  copyLabel,
}: {
  report: SessionView;
  format: Format;
  copyLabel: string;
}) {
  const copy = (): Promise<void> => navigator.clipboard.writeText(renderPostmortem(report, format));

  async function download(): Promise<void> {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(
      new Blob([renderPostmortem(report, format)], { type: 'application/octet-stream' }),
    );
    link.download = `postmortem-${report.session_id?.replace(/[^\w-]/g, '_')}.${FILES[format].extension}`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  return (
    <>
      <Action icon="copy" label={copyLabel} done="Copied" act={copy} />
      <Action icon="download" label="Download" act={download} />
    </>
  );
}
