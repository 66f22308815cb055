// Copy this file. `openRun` gives a test a mock of its own, and fails the test on a miss.
import type { TestContext } from "vitest";

const server = process.env.WORKIQ_MCP_URL ?? "http://127.0.0.1:8765/mcp";

async function send(method: string, path: string, body?: object): Promise<any> {
  const response = await fetch(new URL(`/mock/runs${path}`, server), {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} /mock/runs${path}: ${await response.text()}`);
  return response.json();
}

export async function openRun(test: TestContext, options: object = {}) {
  const { id, url, now } = await send("POST", "", options);
  test.onTestFinished(async () => {
    const { problems } = await send("DELETE", `/${id}`);
    if (problems.length) throw new Error(problems.join("\n\n"));
  });
  return {
    url: new URL(url),
    now: new Date(now),
    stub: (stub: object, builder = "") => send("POST", `/${id}/stubs/${builder}`, stub),
    fault: (fault: string) => send("POST", `/${id}/faults`, { fault }),
    check: (answer: string) => send("POST", `/${id}/check`, { answer }),
    report: () => send("GET", `/${id}`),
  };
}
