// All that an unpaired browser sees.
import { useState } from "preact/hooks";
import { isDeck, pair, refusal } from "./link";

const PIN_LENGTH = 6;

function Pin() {
  const [pin, setPin] = useState("");
  const type = async ({ currentTarget: field }: { currentTarget: HTMLInputElement }) => {
    const digits = (field.value = field.value.replace(/\D/g, "").slice(0, PIN_LENGTH));
    setPin(digits);
    if (digits.length < PIN_LENGTH) return;
    await pair(digits);
    setPin("");
  };
  return (
    <input
      class="pin"
      aria-label="PIN"
      placeholder="000000"
      inputMode="numeric"
      autocomplete="one-time-code"
      autofocus
      value={pin}
      onInput={type}
    />
  );
}

export function Gate() {
  const remote = location.protocol === "https:" || !["127.0.0.1", "localhost"].includes(location.hostname);
  const named = !/^[\d.]+$/.test(location.hostname);
  return (
    <main class="gate">
      <img src="icon.svg" alt="" width={56} height={56} />
      <h1>{remote ? "Pair this device" : "Let this browser in"}</h1>
      <p>
        {remote
          ? "Run this on your computer, then scan its QR code or type its PIN."
          : "Run this, and open the link that it prints."}
      </p>
      <pre class="code">
        lattices {isDeck ? "deck pair" : "web"}
        {remote && (named && !isDeck ? ` --proxy ${location.origin}` : " --lan")}
      </pre>
      {remote && <Pin />}
      <p class="red" role="alert">
        {refusal.value && `${refusal.value.message} ${refusal.value.hint}`}
      </p>
    </main>
  );
}
