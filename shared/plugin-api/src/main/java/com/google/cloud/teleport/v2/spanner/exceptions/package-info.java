/** The exception that plug-ins throw. */
@NullMarked
package com.google.cloud.teleport.v2.spanner.exceptions;

import org.jspecify.annotations.NullMarked;
