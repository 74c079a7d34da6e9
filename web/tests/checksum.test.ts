import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { verifyChecksum } from "../src/policy/checksum";

const blank = `12345678${JSON.stringify({ __metadata__: { nakmuay: '{"checksum": "00000000", "format": 2}' } })}é`;
const file = new TextEncoder().encode(blank.replace("00000000", crc32(blank).toString(16).padStart(8, "0")));

test("a whole file passes, and one with any bit flipped does not", () => {
  verifyChecksum(file);
  for (let bit = 0; bit < 8 * file.length; bit++) {
    const damaged = file.map((byte, i) => (i === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte));
    expect(() => verifyChecksum(damaged)).toThrow("damaged");
  }
});
