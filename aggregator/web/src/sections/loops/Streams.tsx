import { Badge } from "../../components/Badge";
import { useFirstRows } from "../../components/useFirstRows";
import { ABSENT } from "../../format";
import type { MemoryStream } from "../../loop";
import { STRIDES } from "../../loopTerms";

const inBytes = (bytes?: number) => (bytes ? `${bytes} B`.replace("-", "−") : ABSENT);

function Stream({ stream }: { stream: MemoryStream }) {
  const { stride, stride_bytes, access_bytes, loads, stores, line } = stream;
  return (
    <tr>
      <td>
        <Badge tone={stride === "UNIT" || stride === "ZERO" ? "good" : "warn"}>
          {STRIDES[stride] || ABSENT}
        </Badge>
      </td>
      {[inBytes(stride_bytes), inBytes(access_bytes), loads, stores, line ?? ABSENT].map((text) => (
        <td class="number">{text}</td>
      ))}
    </tr>
  );
}

export function Streams({ streams }: { streams: MemoryStream[] }) {
  const { shown, control } = useFirstRows(streams, { most: 6 });
  if (streams.length === 0) return null;
  return (
    <div class="streams scrolls">
      <h4>Memory streams</h4>
      <table>
        <thead>
          <tr>
            <th scope="col">Stride</th>
            {["Step", "Access", "Loads", "Stores", "Line"].map((heading) => (
              <th scope="col" class="number">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((stream) => (
            <Stream stream={stream} />
          ))}
        </tbody>
      </table>
      {control}
    </div>
  );
}
