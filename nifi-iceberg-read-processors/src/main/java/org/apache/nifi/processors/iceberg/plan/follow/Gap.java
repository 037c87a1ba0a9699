package org.apache.nifi.processors.iceberg.plan.follow;

/** A break in the history that a reader went past by reloading or skipping. Its next output says so. */
public record Gap(GapPolicy handling, String reason) {}
