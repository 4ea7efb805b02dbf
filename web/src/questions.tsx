import type { Question } from "./api";
import { Visible } from "./text";

export interface Choice {
  picked: string[];
  other: string;
}

export const UNANSWERED: Choice = { picked: [], other: "" };
export const answerOf = ({ picked, other }: Choice) => [...picked, other.trim()].filter(Boolean).join(", ");

interface Props {
  /** Tells this question's radio buttons from every other's. */
  group: string;
  question: Question;
  choice: Choice;
  onChange: (choice: Choice) => void;
}

export function Asking({ group, question, choice, onChange }: Props) {
  const { options = [], multiSelect } = question;
  const pick = (label: string, on: boolean) => {
    const picked = [...choice.picked.filter((each) => each !== label), ...(on ? [label] : [])];
    onChange(multiSelect ? { ...choice, picked } : { picked: [label], other: "" });
  };
  return (
    <fieldset class="question">
      <legend class="prose lead">
        <Visible text={question.question} />
      </legend>
      {options.map(({ label, description }) => (
        <label>
          <input
            type={multiSelect ? "checkbox" : "radio"}
            name={group}
            checked={choice.picked.includes(label)}
            onChange={(event) => pick(label, event.currentTarget.checked)}
          />
          <span>
            <b>
              <Visible text={label} />
            </b>
            {description && (
              <span class="muted">
                <Visible text={description} />
              </span>
            )}
          </span>
        </label>
      ))}
      <input
        aria-label="Your own answer"
        placeholder={options.length ? "Or your own answer" : "Your answer"}
        maxLength={5000}
        value={choice.other}
        onInput={(event) => onChange({ picked: multiSelect ? choice.picked : [], other: event.currentTarget.value })}
      />
    </fieldset>
  );
}
