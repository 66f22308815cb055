// Stands in for your agent. All that the tests need of it is that it takes the server's URL.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

async function callTool(url: URL, name: string, args: Record<string, unknown>) {
  const client = new Client({ name: "example-agent", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    return (await client.callTool({ name, arguments: args })) as CallToolResult;
  } finally {
    await client.close();
  }
}

export async function answer(url: URL, question: string): Promise<string> {
  try {
    const { isError, structuredContent } = await callTool(url, "ask", { question });
    return isError ? "Work IQ is busy." : String(structuredContent?.answer);
  } catch {
    return "Work IQ is busy.";
  }
}

export async function mailAnswer(url: URL, question: string, address: string): Promise<void> {
  const message = {
    subject: question,
    body: { contentType: "Text", content: await answer(url, question) },
    toRecipients: [{ emailAddress: { address } }],
  };
  await callTool(url, "do_action", { actionUrl: "/me/sendMail", jsonBody: { message } });
}
