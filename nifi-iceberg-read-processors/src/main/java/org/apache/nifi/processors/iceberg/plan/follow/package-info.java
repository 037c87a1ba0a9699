/** Takes a reader's cursor to its next step. It keeps no state. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan.follow;

import org.jspecify.annotations.NullMarked;
