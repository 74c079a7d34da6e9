/** How a policy's actions reach its body. policy/drive.py says what each one means. Strengths are in the scene. */
export interface DriveSettings {
  kind: "allocated" | "direct";
  tone: number;
  resting: number[];
  reflexGain: number;
  reflexSeconds: number;
  glides: boolean;
  effortCost: number;
  strainCost: number;
}
