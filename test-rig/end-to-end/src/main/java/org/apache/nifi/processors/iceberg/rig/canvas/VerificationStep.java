package org.apache.nifi.processors.iceberg.rig.canvas;

/** @param outcome SUCCESSFUL, FAILED or SKIPPED */
public record VerificationStep(String name, String outcome, String explanation) {}
