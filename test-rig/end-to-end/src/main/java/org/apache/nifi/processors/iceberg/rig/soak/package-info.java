/** Runs every processor for a long time under faults, and checks that resources stay level and rows add up. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.soak;

import org.jspecify.annotations.NullMarked;
