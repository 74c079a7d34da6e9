/** The CRC-32 of a policy file or a tactics file. Python writes every file that the page gets, so each has one. */

const FIELD = '\\"checksum\\": \\"';
const BLANK = "00000000";
const FIELD_WITHIN_BYTES = 100;

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

export function verifyChecksum(file: Uint8Array, kind = "policy"): void {
  const opening = String.fromCharCode(...file.subarray(0, FIELD_WITHIN_BYTES));
  const at = opening.indexOf(FIELD) + FIELD.length;
  const blanked = new Uint8Array(file);
  blanked.fill(BLANK.charCodeAt(0), at, at + BLANK.length);
  let crc = -1;
  for (let i = 0; i < blanked.length; i++) crc = TABLE[(crc ^ blanked[i]) & 255] ^ (crc >>> 8);
  if (!opening.startsWith((~crc >>> 0).toString(16).padStart(BLANK.length, "0"), at)) {
    throw new Error(`The ${kind} file is damaged or cut off: its checksum does not match.`);
  }
}
