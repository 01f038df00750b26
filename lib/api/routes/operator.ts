import { z } from "zod";
import { createLink, linkRequestSchema, linkSchema } from "../../host/links.ts";
import { deliverySchema } from "../../notify/outbox.ts";
import { specFileSchema } from "../../spec/spec-file.ts";
import { diagnose, diagnosisSchema, doctorRequestSchema, sendTestAlarm } from "../doctor.ts";
import { body, json, route, router } from "../route.ts";

export const operatorRoutes = router()
  .openapi(
    route({
      operationId: "createLink",
      summary: "A signed link that opens one page, and those that it lists, until it expires.",
      method: "post",
      path: "/links",
      request: { body: body(linkRequestSchema) },
      responses: { 200: json("The link.", linkSchema) },
    }),
    async (c) => {
      const { page, hours } = c.req.valid("json");
      return c.json(await createLink(c.env.host, page, hours), 200);
    },
  )
  .openapi(
    route({
      operationId: "diagnose",
      summary: "Check storage, connections, deployments and channels.",
      method: "post",
      path: "/doctor",
      request: { body: body(doctorRequestSchema) },
      responses: { 200: json("What works, and how to mend what does not.", diagnosisSchema) },
    }),
    async (c) => c.json(await diagnose(c.env.host, c.req.valid("json").deployments), 200),
  )
  .openapi(
    route({
      operationId: "sendTestAlarm",
      summary: "Send a test alarm on every channel.",
      method: "post",
      path: "/test-alarm",
      responses: { 200: json("How each fared.", z.array(deliverySchema)) },
    }),
    async (c) => c.json(await sendTestAlarm(c.env.host), 200),
  )
  .openapi(
    route({
      operationId: "getSpecSchema",
      summary: "The JSON Schema of spec files, for editors.",
      method: "get",
      path: "/spec.schema.json",
      responses: { 200: json("The schema.", z.looseObject({})) },
    }),
    (c) => c.json({ ...z.toJSONSchema(specFileSchema, { io: "input", target: "draft-7" }) } as object, 200),
  );
