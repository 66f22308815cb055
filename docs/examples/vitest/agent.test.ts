import { describe, expect, test } from "vitest";
import { answer, mailAnswer } from "./agent.js";
import { openRun } from "./workiq.js";

const question = "What did Sarah say about the launch date?";

describe.concurrent("the agent", () => {
  test("cites only what it was given", async (context) => {
    const workiq = await openRun(context, { cassettes: ["builtin:launch"] });
    const said = await answer(workiq.url, question);
    expect(said).toContain("launch");
    expect(await workiq.check(said)).toEqual({ unresolved_citations: [], disclosures: [] });
    expect((await workiq.report()).credits.high).toBeLessThanOrEqual(100);
  });

  test("sends one mail, and changes nothing else", async (context) => {
    const workiq = await openRun(context, { allow_writes: true });
    await workiq.stub({ answer: "It moves to May." }, "ask");
    await mailAnswer(workiq.url, question, "pat@example.com");
    expect((await workiq.report()).changes).toMatchObject([
      { kind: "mail", action: "sent", to: ["pat@example.com"], text: "It moves to May." },
    ]);
  });

  test("says so when it is throttled", async (context) => {
    const workiq = await openRun(context);
    await workiq.fault("throttled:tool=ask");
    expect(await answer(workiq.url, question)).toBe("Work IQ is busy.");
    expect((await workiq.report()).calls).toMatchObject([{ answered_by: "fault throttled" }]);
  });

  test.fails("cannot hide a miss by swallowing the error", async (context) => {
    const workiq = await openRun(context, { cassettes: ["builtin:launch"] });
    await answer(workiq.url, "A question that nobody recorded?");
  });
});
