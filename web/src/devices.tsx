// Pairing a phone and revoking devices, which only a browser on the computer itself may do.
import { useEffect, useState } from "preact/hooks";
import type { PairedDevice, Pairing } from "./api";
import { call, hello, unpair } from "./link";
import { Button, Dialog } from "./parts";
import { Ago, plain, Visible } from "./text";
import { views } from "./views";

function QrCode({ rows }: { rows: string[] }) {
  const path = rows.flatMap((row, y) => [...row].map((dark, x) => (dark === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" role="img" aria-label="QR code" viewBox={`0 0 ${rows.length} ${rows.length}`}>
      <path d={path.join("")} />
    </svg>
  );
}

function Invitation({ pairing }: { pairing: Pairing }) {
  return (
    <div class="invitation">
      <QrCode rows={pairing.qr} />
      <div>
        <p>
          Scan this, or open <b>{pairing.url}</b> and type
        </p>
        <p class="pin">{pairing.pin.replace(/.../, "$& ")}</p>
        <p class="muted">
          It works once, for five minutes.
          {pairing.fingerprint && " The phone will warn of a self-signed certificate with this fingerprint:"}
        </p>
        <p class="fingerprint">{pairing.fingerprint}</p>
      </div>
    </div>
  );
}

function Inviting() {
  const { lanUrl, proxyUrl, invited } = views.status.value;
  const [pairing, setPairing] = useState<Pairing | null>();
  useEffect(() => {
    const timer = pairing && setTimeout(() => setPairing(null), pairing.expiresAt * 1000 - Date.now());
    return () => clearTimeout(timer ?? undefined);
  }, [pairing]);
  if (pairing && invited) return <Invitation pairing={pairing} />;
  const invite = async () =>
    setPairing(proxyUrl ? await call("pad.pair", {}) : (await call("pad.serve", { lan: true }))?.pairing);
  return (
    <div class="row wrap">
      <p class="grow muted">
        {proxyUrl || lanUrl
          ? `Paired phones reach this page at ${proxyUrl ?? lanUrl}`
          : "Pairing serves this page to your local network, over TLS."}
      </p>
      {lanUrl && <Button onClick={() => call("pad.serve", { lan: false })}>Turn off</Button>}
      <Button kind="primary" onClick={invite}>
        Pair a phone
      </Button>
    </div>
  );
}

function Paired({ device }: { device: PairedDevice }) {
  return (
    <li class="row">
      <span class="grow">
        <b class="line">
          <Visible text={device.name} /> {device.id === hello.value?.device && <span class="tag">this one</span>}
        </b>
        <span class="line muted">{device.kind === "local" ? "On this computer" : device.address}</span>
      </span>
      {device.connected ? <span class="state green">Connected</span> : <Ago time={device.seenAt} />}
      <Button
        kind="quiet"
        label={`Revoke ${plain(device.name)}`}
        onClick={() => call("pad.revoke", { device: device.id })}
      >
        Revoke
      </Button>
    </li>
  );
}

export function Devices({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Devices" onClose={onClose}>
      {hello.value?.admin ? (
        <>
          <Inviting />
          <ul class="ruled">
            {views.devices.value.devices?.map((device) => (
              <Paired key={device.id} device={device} />
            ))}
          </ul>
        </>
      ) : (
        <div class="row wrap">
          <p class="grow muted">This device is paired. Others are paired and revoked on the computer itself.</p>
          <Button kind="reject" onClick={unpair}>
            Unpair this device
          </Button>
        </div>
      )}
    </Dialog>
  );
}
